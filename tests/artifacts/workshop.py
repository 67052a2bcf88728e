"""A project in which a made-up agent writes files, with the transcript that the CLI would leave."""

import os
from pathlib import Path

from core import options
from tests.support.conversation_files import Chat
from transcripts.scanning import scanner

HOSTED = "https://claude.ai/code/artifact/e897407d-f44d-4654-b436-69973ce1964a"


class Workshop:
    def __init__(self, client, config_dir, project):
        self.client, self.project, self.folder = client, project, Path(project.path)
        self.chat = Chat(config_dir, self.folder)

    def put(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def write(self, name, content, chat=None):
        path = self.put(name, content)
        noted = {"type": "create", "filePath": str(path), "content": content}
        (chat or self.chat).call("Write", "Created", noted=noted, file_path=str(path), content=content)
        return path

    def publish(self, path, url=None):
        noted = {"path": str(path), **({"url": url, "title": "The page"} if url else {})}
        self.chat.call("Artifact", "Published", noted=noted, file_path=str(path))

    def run(self, command, output="", makes=()):
        """A shell command, during which the files `makes` are written."""
        self.chat.call("Bash", output, noted={"stdout": output}, command=command)
        for name in makes:
            os.utime(self.put(name, f"made by {command}"), (self.chat.clock.timestamp() - 0.5,) * 2)

    def set(self, key, value):
        options.change(actor="test", key=key, value=value)

    def listed(self, **query):
        """By name, after a scan."""
        scanner.scan(only="artifacts")
        response = self.client.get("/api/artifacts", query)
        assert response.status_code == 200, response.content
        return {row["name"]: row for row in response.json()["results"]}

    def raw(self, name, **query):
        return self.client.get(f"/api/artifacts/{self.listed(include_images=True)[name]['id']}/raw", query)

    def versions(self, name):
        detail = self.client.get(f"/api/artifacts/{self.listed()[name]['id']}").json()
        return [self.raw(name, version=version["id"]).content.decode() for version in detail["versions"]]

    def post(self, route, **body):
        response = self.client.post(f"/api/artifacts/{route}", body)
        assert response.status_code == 200, response.content
        return response.json()
