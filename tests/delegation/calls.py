"""Reads what the scripted model was told of its tool calls."""


def tool_results(lab, prompt):
    """The results in the latest request of the conversation whose first prompt holds this text."""
    requests = [request for request in lab.model.turns() if prompt in request.prompts[0]]
    messages = requests[-1].body["messages"] if requests else []
    blocks = [block for one in messages if isinstance(one["content"], list) for block in one["content"]]
    results = [block["content"] for block in blocks if block["type"] == "tool_result"]
    return [found if isinstance(found, str) else found[0]["text"] for found in results]
