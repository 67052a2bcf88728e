from sessions_app.admin import persona_editor, sessions

__all__ = ["persona_editor", "sessions"]
