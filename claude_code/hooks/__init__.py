"""The CLI's hooks: how a launch declares them, what they are told and how they answer."""
