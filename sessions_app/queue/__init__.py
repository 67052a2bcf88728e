"""The prompts that wait for an agent, and the decision to type the next one."""
