"""What has been released keeps working: it may grow, and may not shrink or change."""

from beamscope import engine
from tests.surface import surface

WITHDRAWN = {
    "beamscope evaluate --fluency: takes 1, default ''",
    "beamscope evaluate --metric can be wmd-source",
}
"""Each has a step under "Upgrading" in CHANGELOG.md."""


def owner(line):
    """The function or command that a line is about."""
    return line.split("(")[0].split(" --")[0].split(" argument ")[0]


def test_every_release_is_still_served(fixtures):
    now, releases = surface(), list(fixtures.glob("surface-*.txt"))
    assert releases
    for release in releases:
        released = set(release.read_text("utf-8").splitlines())
        assert sorted(released - now - WITHDRAWN) == []
        known = set(map(owner, released))
        assert [line for line in now - released if line.endswith("required") and owner(line) in known] == []


def test_only_the_public_names_are_offered():
    assert dir(engine) == sorted(engine.__all__)
