"""Evaluations on a real server."""

from tests.support.waiting import wait_for


def add_case(commander, task, check_command, project_id=None, **fields):
    body = {"project_id": project_id or commander.project()["id"], "base": "main", **fields}
    body |= {"task": task, "check_command": check_command}
    return commander.api.ok("POST", "/personas/developer/cases", body)


def start(commander, **fields):
    body = {"variants": [{}, {"prompt": "Be brief."}], "repeats": 1, "budget_usd": 5, **fields}
    return Evaluation(commander, commander.api.ok("POST", "/personas/developer/evaluations", body)["id"])


class Evaluation:
    def __init__(self, commander, evaluation_id):
        self.commander, self.id, self.path = commander, evaluation_id, f"/evaluations/{evaluation_id}"

    def row(self):
        return self.commander.api.ok("GET", self.path)

    def trials(self):
        return [one for case in self.row()["cases"] for cell in case["results"] for one in cell["trials"]]

    def states(self):
        return [trial["state"] for trial in self.trials()]

    def whole(self, trial):
        return self.commander.api.ok("GET", f"{self.path}/runs/{trial['id']}")

    def wait(self, condition, what, timeout=90):
        try:
            return wait_for(condition, what, timeout)
        except TimeoutError as error:
            error.add_note(f"{self.row()['detail']}\n{self.trials()}\n{self.commander.output()}")
            raise

    def ended(self, state="done", timeout=90):
        self.wait(lambda: self.row()["finished_at"], "its end", timeout)
        assert self.row()["state"] == state, self.trials()
        return self.row()


def checkouts_in(home):
    return list(home.glob("worktrees-throwaway/*/*"))
