import fcntl
import os

import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from tests.project import Project

# Seeded and quick. The first example may compile, so there is no deadline.
settings.register_profile(
    "ratecheck",
    derandomize=True,
    deadline=None,
    max_examples=30,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("ratecheck")


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """Test processes run side by side, where spinning BLAS threads would slow them all."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    """The toy project, built and committed once for all test processes."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    project = Project(shared / "pristine")
    with (shared / "pristine.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (project / ".git").exists():
            Project.toy(project.folder).ratecheck("run", "--cores", "2", cold=True)
            project.commit()
    return project


@pytest.fixture
def project(pristine, tmp_path):
    """A built copy, in a folder whose name a shell would trip over."""
    return pristine.copy(tmp_path / "it's a copy")


@pytest.fixture
def clone(pristine, tmp_path):
    """A fresh clone: committed figures, and no results."""
    pristine.git("clone", "--quiet", ".", str(tmp_path / "a clone"))
    return Project(tmp_path / "a clone")


@pytest.fixture
def paper(tmp_path):
    """Makes a project from the source of one study."""
    return lambda source: Project.of(tmp_path / "paper", source)
