import traceback
from functools import partial

import numpy as np
import pytest
from memory import with_peak_memory
from replays import KernelDraws, as_string

from moel_core import (
    COCZ,
    LOTZ,
    BitFunction,
    OneBitNoise,
    OneMax,
    Trap,
    gsemo,
    one_plus_one_ea,
    plain,
    semo,
)
from moel_core.pareto.mutation import STANDARD, HeavyTailedMutation, OneBitMutation
from moel_core.theory.instances import bipartite_cover


@pytest.mark.parametrize("problem", [LOTZ(70), COCZ(24, 6), bipartite_cover(12)])
@pytest.mark.parametrize(
    ("algorithm", "mutation"),
    [
        (gsemo, STANDARD),
        (semo, OneBitMutation()),
        (partial(gsemo, mutation=HeavyTailedMutation()), HeavyTailedMutation()),
    ],
)
def test_the_shortcuts_change_no_step(problem, algorithm, mutation):
    run = algorithm(problem, 3, max_evaluations=800)
    n = problem.n_bits
    population = plain.gsemo(
        lambda x: problem.value(as_string(x, n)), run.iterations, KernelDraws(n, 3, mutation)
    )
    expected = sorted((v.tolist(), as_string(x, n).tolist()) for x, v in population)
    assert list(zip(run.front.tolist(), run.solutions.tolist(), strict=True)) == expected


@pytest.mark.parametrize(
    ("algorithm", "problem"), [(gsemo, COCZ(12, 4)), (one_plus_one_ea, OneMax(30))]
)
def test_a_run_ends_at_its_first_hit_and_is_censored_one_evaluation_sooner(algorithm, problem):
    run = algorithm(problem, 0)
    assert sorted(run.front.tolist()) == sorted(problem.front().tolist())
    assert (problem.value(run.solutions) == run.front).all()
    assert algorithm(problem, 0, max_evaluations=run.evaluations).time == run.iterations + 1
    cut = algorithm(problem, 0, max_evaluations=run.evaluations - 1)
    assert (cut.censored, cut.time, cut.evaluations) == (True, np.inf, run.evaluations - 1)
    assert cut.front.tolist() != run.front.tolist()

    in_python = BitFunction(problem.value, problem.n_bits, problem.n_objectives)
    assert algorithm(in_python, 0, target=problem.front()).evaluations == run.evaluations


def plain_noisy_ea(n, p, iterations, reevaluate, threshold, seed):
    """On OneMax under one-bit noise."""
    draws = KernelDraws(n, seed)

    def observed(x):
        return len(x ^ {draws.choice(range(n))} if draws.random() < p else x)

    return plain.one_plus_one_ea(observed, iterations, draws, reevaluate, threshold)


@pytest.mark.parametrize(("reevaluate", "threshold"), [(False, 0), (True, 0), (True, 1)])
def test_the_noisy_ea_follows_its_pseudocode(reevaluate, threshold):
    options = {"noise": OneBitNoise(0.5), "reevaluate": reevaluate, "threshold": threshold}
    for seed in range(3):
        run = one_plus_one_ea(OneMax(12), seed, **options)
        sooner, then = (
            plain_noisy_ea(12, 0.5, run.iterations - less, reevaluate, threshold, seed)
            for less in (1, 0)
        )
        assert len(sooner) < len(then) == 12


def test_reevaluations_are_counted_and_the_true_value_is_reported():
    run = one_plus_one_ea(Trap(30), 0, noise=OneBitNoise(1), reevaluate=True, max_evaluations=100)
    assert (run.iterations, run.evaluations, run.censored) == (49, 99, True)
    assert (Trap(30).value(run.solutions) == run.front).all()


def test_the_ea_accepts_ties():
    flat = BitFunction(lambda x: 0, 50)
    first, last = (one_plus_one_ea(flat, 0, max_evaluations=t).solutions for t in (1, 500))
    assert (first != last).sum() > 10


def test_memory_does_not_follow_the_length_of_the_run():
    gsemo(LOTZ(4))
    _, peak = with_peak_memory(
        lambda: gsemo(LOTZ(50), 0, target=[99, 99], max_evaluations=3_000_000)
    )
    assert peak < 100_000


def test_a_functions_error_keeps_its_traceback_and_names_the_string():
    def broken(x):
        raise KeyError("mine")

    with pytest.raises(KeyError) as caught:
        gsemo(BitFunction(broken, 1), max_evaluations=5)
    text = "".join(traceback.format_exception(caught.value))
    assert "in broken" in text
    assert "while evaluating [" in text


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: gsemo(BitFunction(sum, 3)), "give max_evaluations or a target"),
        (lambda: gsemo(BitFunction(sum, 3, 2), max_evaluations=5), "must return 2 finite"),
        (lambda: gsemo(BitFunction(lambda x: np.nan, 3), max_evaluations=5), "finite"),
        (lambda: gsemo(LOTZ(3), max_evaluations=0), "max_evaluations must be"),
        (lambda: gsemo(LOTZ(3), target=[1, 2, 3]), "rows of 2 numbers"),
        (lambda: one_plus_one_ea(LOTZ(3)), "one objective"),
        (lambda: one_plus_one_ea(OneMax(3), target=[[1], [2]]), "only one target"),
        (lambda: one_plus_one_ea(OneMax(3), threshold=-1), "threshold"),
        (lambda: one_plus_one_ea(OneMax(3), threshold="soft"), "threshold"),
        (lambda: one_plus_one_ea(bipartite_cover(3), max_evaluations=5, threshold=1), "constraint"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_a_bare_function_or_number_is_a_type_error():
    with pytest.raises(TypeError, match="BitFunction"):
        gsemo(sum)
    with pytest.raises(TypeError, match="noise model"):
        one_plus_one_ea(OneMax(3), noise=0.5)


def test_a_callback_sees_each_change_of_the_front_and_changes_nothing():
    seen, alone = [], gsemo(LOTZ(6), 0)
    watched = gsemo(LOTZ(6), 0, callback=seen.append)
    assert (watched.evaluations, watched.front.tolist()) == (
        alone.evaluations,
        alone.front.tolist(),
    )
    fronts = [
        gsemo(LOTZ(6), 0, max_evaluations=t + 1).front.tolist() for t in range(alone.evaluations)
    ]
    changes = [(t + 1, front) for t, front in enumerate(fronts) if t == 0 or front != fronts[t - 1]]
    assert [(run.evaluations, run.front.tolist()) for run in seen] == changes


def test_a_callback_can_keep_time_and_stop_the_run():
    seen = []
    gsemo(LOTZ(60), 0, max_evaluations=2500, callback=seen.append, callback_every=1000)
    assert [run.evaluations for run in seen] == [1000, 2000, 2500]
    run = gsemo(LOTZ(60), 0, callback=lambda so_far: True, callback_every=70)
    assert (run.evaluations, run.censored) == (70, True)
    with pytest.raises(TypeError, match="callback must be a function"):
        gsemo(LOTZ(3), callback=5)
