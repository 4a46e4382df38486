"""The cost of saving a label and leasing the next pair, by size: python -m benchmarks.leasing"""

import statistics
import time

from benchmarks import studies
from tests.support import Person

MODELS = [f"model-{n}" for n in range(25)]  # 300 pairs a prompt


def milliseconds(pairs: int) -> float:
    with studies.study_of(studies.answers(-(-pairs // 300), 300, MODELS)) as study:
        began = time.perf_counter()
        study.sample(pairs)
        print(f"Drawing {pairs:,} pairs took {time.perf_counter() - began:.1f} s.")
        team, times = [Person(study, f"p{n}") for n in range(5)], []
        for person in team:
            person.send()
        for turn, person in enumerate(team * 60):
            label = person.entry(person.hand[0])
            began = time.perf_counter()
            person.send(label, have=person.hand, count=turn % 3 == 0)
            times.append(time.perf_counter() - began)
    return 1000 * statistics.fmean(times)


if __name__ == "__main__":
    small, large = milliseconds(1000), milliseconds(1_000_000)
    print(f"{small:.1f} ms at 1,000 pairs and {large:.1f} ms at 1,000,000: {large / small:.2f}x.")
