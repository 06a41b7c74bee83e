"""The numbers that the talks print, kept apart from anything that is measured."""

from .statistics import Estimate, printed_mean

SPARSE_REGRESSION_BUDGET = 8
# The talk does not state this number; it is part of the reconstructed protocol.
SPARSE_REGRESSION_REPEATS = 100
# Qian's table: R², mean ± standard deviation. It marks every baseline in every row as
# significantly worse than POSS.
_SPARSE_REGRESSION = """
           OPT         POSS        FR          FoBa        OMP         RFE         MCP
housing    .7437±.0297 .7437±.0297 .7429±.0300 .7423±.0301 .7415±.0300 .7388±.0304 .7354±.0297
eunite2001 .8484±.0132 .8482±.0132 .8348±.0143 .8442±.0144 .8349±.0150 .8424±.0153 .8320±.0150
svmguide3  .2705±.0255 .2701±.0257 .2615±.0260 .2601±.0279 .2557±.0270 .2136±.0325 .2397±.0237
ionosphere .5995±.0326 .5990±.0329 .5920±.0352 .5929±.0346 .5921±.0353 .5832±.0415 .5740±.0348
sonar      -           .5365±.0410 .5171±.0440 .5138±.0432 .5112±.0425 .4321±.0636 .4496±.0482
triazines  -           .4301±.0603 .4150±.0592 .4107±.0600 .4073±.0591 .3615±.0712 .3793±.0584
coil2000   -           .0627±.0076 .0624±.0076 .0619±.0075 .0619±.0075 .0363±.0141 .0570±.0075
mushrooms  -           .9912±.0020 .9909±.0021 .9909±.0022 .9909±.0022 .6813±.1294 .8652±.0474
clean1     -           .4368±.0300 .4169±.0299 .4145±.0309 .4132±.0315 .1596±.0562 .3563±.0364
w5a        -           .3376±.0267 .3319±.0247 .3341±.0258 .3313±.0246 .3342±.0276 .2694±.0385
gisette    -           .7265±.0098 .7001±.0116 .6747±.0145 .6731±.0134 .5360±.0318 .5709±.0123
farm-ads   -           .4217±.0100 .4196±.0101 .4170±.0113 .4170±.0113 -           .3771±.0110
"""


def sparse_regression_cells() -> dict[tuple[str, str], str]:
    """The printed text by (data set, method). Blank cells are absent."""
    methods, *rows = map(str.split, _SPARSE_REGRESSION.strip().splitlines())
    return {
        (data_set, method): cell
        for data_set, *cells in rows
        for method, cell in zip(methods, cells, strict=True)
        if cell != "-"
    }


def sparse_regression_mean(cell: str) -> Estimate:
    mean, deviation = map(float, cell.split("±"))
    return printed_mean(mean, deviation, SPARSE_REGRESSION_REPEATS)
