name: moel
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip:
      # The same versions as `make` installs, with which the published numbers are validated.
      - --constraint constraints.txt
      - --editable .[book]
