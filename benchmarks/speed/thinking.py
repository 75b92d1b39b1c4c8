"""How much of the machine goes to hosted bots' thinking, in a round under the CPU clock."""

from arena.values import ClockKind
from benchmarks.harness import measured_server
from benchmarks.speed import Measurement

_WORK = "CPU that goes to thinking: hosted bots, 20 ms a move, --clock cpu, quiet"
_THINK_S = 0.02
_AT_LEAST = 0.8
# It doesn't think in its trial, which is played to 6 points.
_BOT = f"""
import time
def play(view):
    until = time.process_time() + {_THINK_S} * (view.rules.target != 6)
    while time.process_time() < until:
        pass
    return view.legal[0]
"""


def measure(boards: int = 5, pairings_a_cpu: int = 4) -> list[Measurement]:
    """A round of default pairings, from its start until its last match is stored."""
    with measured_server("--sandbox=auto") as arena:
        if refusal := arena.organiser.hosting().refusal:
            return [Measurement(_WORK, f"not measured: {refusal}")]
        cpus = arena.organiser.status().workers[0].cpus
        bots = [arena.submit(f"team-{number}", _BOT) for number in range(2 * pairings_a_cpu * cpus)]
        run = arena.play(bots, boards=boards, clock=ClockKind.CPU)
    thinking_s, machine_s = run.moves * _THINK_S, run.seconds * cpus
    share = thinking_s / machine_s
    figures = (f"{thinking_s:.0f} CPU s", f"{machine_s:.0f} CPU s", f"{share:.2f}")
    return [Measurement(_WORK, *figures, f"≥ {_AT_LEAST:g}", share >= _AT_LEAST)]
