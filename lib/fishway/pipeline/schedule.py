"""Which groups have their barriers and their model made in one task, from one reading of the sources."""

from collections import Counter
from collections.abc import Collection


def in_one_task(
    sure: Collection[str], asked: Collection[str], below: dict[str, list[str]], jobs: int
) -> set[str]:
    """Those of `sure` whose barriers can wait for their model. The groups above then wait for that task.

    Args:
        sure: The groups whose barriers and model must both be made, whatever comes of the barriers below.
        asked: All whose models are wanted.
        below: The groups that each drains through.
        jobs: How many tasks run at once.
    """
    depth = {wsg: len(below[wsg]) for wsg in asked}
    width = Counter(depth[wsg] for wsg in sure)
    together = set(sure)
    for upper in asked:
        for lower in together.intersection(below[upper]):
            # With several outlets, the lower group can be stopped by one that must not stop the upper, or can
            # be above it too. And where few groups lie side by side, workers would stand idle.
            may_wait = upper in sure and set(below[lower]) <= set(below[upper])
            if not may_wait or (jobs > 1 and width[depth[lower]] < 2 * jobs):
                together.remove(lower)
    return together
