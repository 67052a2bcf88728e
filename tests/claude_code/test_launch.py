import copy
import random
import subprocess

from claude_code.launching import launch, tools


def test_any_argument_reaches_the_program_unchanged(tmp_path):
    generator = random.Random(2)
    arguments = [
        "".join(generator.choices("'\"`$\\ \n*;&|()!#~a日", k=generator.randint(0, 9))) for _ in range(500)
    ]
    command = launch.render_command(cwd=str(tmp_path), program="printf", arguments=["%s\\0", *arguments])

    printed = subprocess.check_output(["/bin/sh", "-c", command], text=True)

    assert printed.split("\0")[:-1] == arguments


def test_the_hook_that_refuses_a_tool_takes_all_of_a_large_call():
    (guard,) = tools.restriction(["mcp__docs"], []).settings["hooks"]["PreToolUse"]
    with subprocess.Popen(guard["hooks"][0]["command"], shell=True, stdin=subprocess.PIPE) as hook:
        hook.stdin.write(b"x" * (4 << 20))
    assert hook.returncode == 2


def settings(generator, depth=2):
    made = {"list": generator.sample(range(6), 2), "value": generator.random()}
    if depth:
        made["object"] = settings(generator, depth - 1)
    return {name: value for name, value in made.items() if generator.random() < 0.7}


def test_merging_is_associative_loses_no_list_item_and_changes_no_input():
    generator = random.Random(3)
    for _ in range(500):
        layers = low, middle, high = [settings(generator) for _ in range(3)]
        untouched = copy.deepcopy(layers)

        merged = launch.merge(launch.merge(low, middle), high)

        assert merged == launch.merge(low, launch.merge(middle, high))
        assert sorted(merged.get("list", [])) == sorted(
            {item for layer in layers for item in layer.get("list", [])}
        )
        assert merged.get("value") == high.get("value", middle.get("value", low.get("value")))
        assert layers == untouched
