"""The pictures of the manual. Each module of `scenes` has those of one folder of guides."""
