"""A host behind a real OpenSSH server on loopback. Linux only, and it needs no root.

The server runs as the user `agent`, in namespaces that hide this checkout's code and Commander's home.
"""

import contextlib
import shlex
import shutil
import socket
import subprocess
import sys

import psutil

from tests.support.far import Far
from tests.support.lab import CHECKOUT
from tests.support.waiting import wait_for

TOOLS = CHECKOUT / ".tools/hosts/ssh"  # scripts/test-hosts fills it
SSHD = shutil.which("sshd", path=f"{TOOLS}/usr/sbin:/usr/sbin")
USER_ID = 4242
START = """
cd {root}
mount --bind passwd /etc/passwd
mount --bind group /etc/group
mount --types devpts --options newinstance,ptmxmode=666 devpts /dev/pts
mount --bind /dev/pts/ptmx /dev/ptmx
mount --rbind {checkout} whole
for hidden in {checkout} {server}; do mount --types tmpfs tmpfs "$hidden"; done
for shown in .venv .tools; do mount --mkdir --rbind "whole/$shown" {checkout}/"$shown"; done
umount --lazy whole
exec unshare --map-user={id} --map-group={id} {sshd} -D -e -f {root}/sshd_config
"""


class SshHost(Far):
    """With `has_libraries`, its `python3` can run a node. Otherwise it is the system's, with wheels."""

    def __init__(self, commander, name="far", *, has_libraries=True):
        assert SSHD, "There is no sshd. Run scripts/test-hosts."
        super().__init__(commander, name)
        lab = self.lab
        (lab.folder("bin") / "claude").symlink_to(lab.claude)
        if has_libraries:
            lab.write("bin/python3", f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n', 0o755)
        lab.write("home/.config/pip/pip.conf", f"[global]\nno-index = true\nfind-links = {TOOLS}/wheels\n")
        self._configure()
        self.ssh = ["ssh", "-F", str(lab.root / "ssh_config")]
        self.command = shlex.join([*self.ssh, "far", "commander", "node"])
        self._start()

    def _configure(self):
        lab, root = self.lab, self.lab.root
        for key in ("host_key", "client_key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", root / key], check=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        lab.write("passwd", f"agent:*:{USER_ID}:{USER_ID}::{lab.home}:/bin/bash\n")
        lab.write("group", f"agent:*:{USER_ID}:\n")
        lab.write("known_hosts", f"[127.0.0.1]:{port} {(root / 'host_key.pub').read_text()}")
        server = [
            *(f"ListenAddress 127.0.0.1:{port}", f"HostKey {root}/host_key", "PidFile none", "UsePAM no"),
            *(
                f"AuthorizedKeysFile {root}/client_key.pub",
                "AuthenticationMethods publickey",
                "StrictModes no",
            ),
            *("MaxStartups 100", f"SetEnv PATH={root}/bin:/usr/bin:/bin TMPDIR={lab.env['TMPDIR']}"),
        ]
        client = [
            *("HostName 127.0.0.1", f"Port {port}", "User agent", "ConnectTimeout 10"),
            *(f"IdentityFile {root}/client_key", "IdentitiesOnly yes", "IdentityAgent none"),
            *(f"UserKnownHostsFile {root}/known_hosts", "GlobalKnownHostsFile /dev/null"),
        ]
        lab.write("sshd_config", "\n".join(server))
        lab.write("ssh_config", "\n".join(client))

    def _start(self):
        paths = {"root": self.lab.root, "checkout": CHECKOUT, "server": self.commander.lab.root, "sshd": SSHD}
        script = START.format(id=USER_ID, **{name: shlex.quote(str(path)) for name, path in paths.items()})
        self.lab.folder("whole")
        log = self.lab.root / "sshd.log"
        with log.open("w") as output:
            command = ["unshare", "--map-root-user", "--mount", "sh", "-ec", script]
            self._sshd = subprocess.Popen(command, env=self.lab.env, stdout=output, stderr=output)
        wait_for(lambda: "listening" in log.read_text() or self._sshd.poll() is not None, "sshd")
        assert self._sshd.poll() is None, log.read_text()

    def _signal_sshd(self, method):
        listener = psutil.Process(self._sshd.pid)
        for process in [listener, *listener.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                if process.name().startswith("sshd"):
                    getattr(process, method)()

    def cut(self):
        """Makes the link fall silent, as a pulled cable does: neither end is told."""
        self._signal_sshd("suspend")

    def restore(self):
        self._signal_sshd("resume")

    def close(self):
        self._signal_sshd("kill")
        self._sshd.wait()
        super().close()
