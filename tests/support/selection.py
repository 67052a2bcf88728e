"""A pytest plugin that decides which tests run."""

import pytest

END_TO_END_FIXTURES = {"lab", "browser", "gitea"}


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run every end-to-end test")
    parser.addoption("--soak", action="store_true", help="as --all, and also run the long tests")
    parser.addoption("--no-forks", action="store_true", help="start each server and command afresh")
    parser.addoption("--engines", action="store_true", help="also try the engines of scripts/test-hosts")
    parser.addoption("--ssh", action="store_true", help="also try the OpenSSH of scripts/test-hosts")
    parser.addoption("--installed", metavar="PROGRAM", help="also try this installed `commander`")
    parser.addoption("--cloned", metavar="FOLDER", help="also try scripts/run in this prepared clone")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")
        if END_TO_END_FIXTURES & set(item.fixturenames):
            item.add_marker("end_to_end")
        if item.get_closest_marker("engines") or item.get_closest_marker("ssh"):
            item.add_marker(pytest.mark.xdist_group(_lane_of(item)))
    wanted = {
        name: config.getoption(f"--{name}") for name in ("soak", "installed", "cloned", "engines", "ssh")
    }
    left_out = {
        item for item in items if any(item.get_closest_marker(name) for name in wanted if not wanted[name])
    }
    if _wants_only_quick_tests(config):
        left_out |= {item for item in items if not _is_quick(item)}
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]


def _lane_of(item):
    """An engine's tests take turns, since each clears the engine. The three lanes run side by side."""
    if item.get_closest_marker("ssh"):
        return "ssh"
    named = [*item.fixturenames, *(item.callspec.params.values() if hasattr(item, "callspec") else ())]
    return "kubernetes" if "kubernetes" in named else "podman"


def _wants_only_quick_tests(config):
    return not any(map(config.getoption, ("all", "soak", "file_or_dir", "keyword", "markexpr")))


def _is_quick(item):
    return item.get_closest_marker("smoke") or not item.get_closest_marker("end_to_end")


def pytest_terminal_summary(terminalreporter, config):
    if _wants_only_quick_tests(config):
        terminalreporter.write_line("These were the quick tests. Add --all for every end-to-end test too.")
