"""A link that is cut just as a launch's program starts."""

import contextlib

from tests.support import dying_node
from tests.support.far import Far


def test_the_launch_is_taken_up_or_stopped_and_never_starts_twice(commander):
    with contextlib.closing(Far(commander, program=dying_node.__file__)) as far:
        far.add()

        def cut_launch(moment, **options):
            far.lab.write(f"home/die-{moment}", "")
            agent = far.launch(**options)
            assert agent.wait_until(reachable=False)["status"] == "running"
            return agent

        never_arrived = cut_launch("before", mode="shell")
        far.restore()
        never_arrived.wait(lambda: never_arrived.row()["pid"], "its order to be sent again")

        stopped = cut_launch("after", mode="shell")
        assert commander.api.post(f"{stopped.path}/stop").status_code == 202
        far.restore()
        assert stopped.wait_until(status="stopped")["exit_message"].startswith("Stopped by robot.")

        unheard = cut_launch("after", task="Hello")
        commander.kill()
        far.restore()
        commander.start()
        assert unheard.settle()["pid"] in [process.pid for process in far.lab.processes("claude")]
        assert [turn.prompts for turn in far.lab.model.turns()] == [["Hello"]]
