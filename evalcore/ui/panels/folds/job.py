"""A retraining in the background, so that the page stays alive and a reload finds it again."""

from __future__ import annotations

import threading
import weakref
from dataclasses import dataclass

from evalcore.analysis.folds.training import Schedule, Stopped, Training, train


@dataclass(eq=False)
class Job:
    """It runs for as long as something holds it and it is not stopped."""

    learner: str
    fingerprint: str
    total: int
    done: int = 0
    stopped: bool = False
    training: Training | None = None
    failure: Exception | None = None

    @classmethod
    def start(cls, schedule: Schedule, learner: str) -> Job:
        job = cls(learner, schedule.fingerprint, schedule.n_fits)
        threading.Thread(target=_work, args=(weakref.ref(job), schedule, learner), daemon=True).start()
        return job

    @property
    def running(self) -> bool:
        return self.training is None and self.failure is None and not self.stopped

    def stop(self) -> None:
        self.stopped = self.running or self.stopped


def _work(held: weakref.ref[Job], schedule: Schedule, learner: str) -> None:
    def tell(**news: object) -> None:
        if (job := held()) and not job.stopped:
            vars(job).update(news)

    def unwanted() -> bool:
        return (job := held()) is None or job.stopped

    try:
        tell(training=train(schedule, learner, progress=lambda done, _total: tell(done=done), stop=unwanted))
    except Stopped:
        return
    except Exception as error:
        tell(failure=error)
