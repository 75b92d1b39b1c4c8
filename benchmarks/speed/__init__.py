"""The arena's speeds, each beside a baseline from the same run. Run it with `make bench`."""

from typing import NamedTuple


class Measurement(NamedTuple):
    work: str
    measured: str
    baseline: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None


def rate_row(work: str, rate: float, baseline: float, at_least: float | None) -> Measurement:
    figures = (f"{rate:,.0f}/s", f"{baseline:,.0f}/s", f"{rate / baseline:.2f}")
    if at_least is None:
        return Measurement(work, *figures)
    return Measurement(work, *figures, f"≥ {at_least:g}", rate / baseline >= at_least)


def cost_row(work: str, cost: float, usual: float, unit: str, at_most: float) -> Measurement:
    figures = (f"{cost:,.1f} {unit}", f"{usual:,.1f} {unit}", f"{cost / usual:.2f}")
    return Measurement(work, *figures, f"≤ {at_most:g}", cost / usual <= at_most)


def bound_row(work: str, value: float, unit: str, under: float) -> Measurement:
    shown = f"{value:,.2f}" if value < 10 else f"{value:,.0f}"
    return Measurement(work, f"{shown} {unit}", "", "", f"< {under:,g} {unit}", value < under)
