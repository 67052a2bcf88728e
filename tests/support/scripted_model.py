from claude_code.scripted_model import *  # noqa: F403  (the model lives there; import it from there)
