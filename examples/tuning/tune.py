"""Tunes a bot's parameters with Optuna, and confirms the gain on deals that tuning never saw.

    python examples/tuning/tune.py

Every trial plays the same deals against the untuned bot, so trials differ by their parameters and
not by their cards. The best trial has also been the luckiest on those deals, which is why its score
proves nothing, and a sequential test has the last word.
"""

import argparse
from pathlib import Path

import optuna

import arena

BOT = Path(__file__).parent / "bot"
RANGES = {"denaro": (0.0, 0.5), "seven": (0.0, 0.5), "caution": (0.0, 1.0)}


def tune(rules: str, trials: int, boards: int, seed: int, jobs: int | None) -> dict[str, float]:
    def points_a_board(trial: optuna.Trial) -> float:
        tried = {name: round(trial.suggest_float(name, *ends), 3) for name, ends in RANGES.items()}
        trial.set_user_attr("tried", tried)
        candidate = arena.with_parameters(BOT, **tried)
        report = arena.run_match(
            candidate, BOT, rules=rules, boards=boards, seed=f"tuning {seed}", jobs=jobs
        )
        print(f"trial {trial.number + 1}: {report.margin.value:+.2f} with {tried}", flush=True)
        return report.margin.value

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(points_a_board, n_trials=trials)
    return dict(study.best_trial.user_attrs["tried"])


def main() -> None:
    parser = argparse.ArgumentParser(description="Tune a Scopone bot's parameters.")
    parser.add_argument("--rules", default="automatic")
    parser.add_argument("--trials", type=int, default=30, help="sets of parameters to try")
    parser.add_argument("--boards", type=int, default=100, help="boards in each trial")
    parser.add_argument("--cap", type=int, help="the most boards in the final test")
    parser.add_argument("--jobs", type=int, help="matches at once")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.trials < 1 or options.seed < 0:
        parser.error("--trials must be 1 or more, and --seed 0 or more")

    try:
        best = tune(options.rules, options.trials, options.boards, options.seed, options.jobs)
        report = arena.run_match(
            arena.with_parameters(BOT, **best),
            BOT,
            sprt=True,
            rules=options.rules,
            boards=options.cap,
            seed=f"confirming {options.seed}",
            jobs=options.jobs,
        )
    except arena.ArenaError as error:
        raise SystemExit(f"error: {error}") from None
    assert report.sprt is not None
    print(f"best: {report.bots[0].bot}")
    lead = f"{report.margin.value:+.2f} points a board"
    print(f"on {report.boards} fresh boards: {lead}, and the verdict is: {report.sprt.verdict}")


if __name__ == "__main__":
    main()
