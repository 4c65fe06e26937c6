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
            # Two groups can each be below the other. And where few lie side by side, workers would stand idle.
            may_wait = upper in sure and depth[lower] < depth[upper]
            if not may_wait or (jobs > 1 and width[depth[lower]] < 2 * jobs):
                together.remove(lower)
    return together
