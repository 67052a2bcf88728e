"""Kubernetes. A host is a stateful set of one pod, so that the cluster itself brings a lost pod back."""

import json
from collections.abc import Iterable
from typing import Any

from core.models import POOL_VOLUME
from worktrees.pooled.engines.engine import (
    HOST_LABEL,
    IDLE_SCRIPT,
    POOL_LABEL,
    TIMEOUT_S,
    USER_ID,
    VARIABLES,
    ContainerState,
    Engine,
    plain,
)

Json = dict[str, Any]

USUAL_NAMESPACE = "commander-agents"  # as in deploy/kubernetes/pool.yaml
CONTAINER = "agent"
CLAIM, STATEFUL_SET = "PersistentVolumeClaim", "StatefulSet"
KINDS = "statefulsets,persistentvolumeclaims"


class KubernetesEngine(Engine):
    @property
    def client(self) -> list[str]:
        return [*(self.pool.command or ["kubectl"]), f"--namespace={self.pool.namespace or USUAL_NAMESPACE}"]

    def entrance(self, name: str) -> list[str]:
        return [*self.client, "exec", "--stdin", f"--container={CONTAINER}", _pod_of(name), "--"]

    def start(self, name: str, timeout_s: float = TIMEOUT_S) -> None:
        present = self._kinds_present(name)
        missing = [
            made for made in (self._claim(name), self._stateful_set(name)) if made["kind"] not in present
        ]
        if missing:
            manifest = json.dumps({"apiVersion": "v1", "kind": "List", "items": missing}).encode()
            # The API server validates too, and the client's own check needs to list custom resources.
            self.run("create", "--validate=false", "--filename=-", stdin=manifest)

    def filter_network(self, name: str, urls: Iterable[str] = (), *, keeps_earlier: bool = True) -> None:
        """The namespace's NetworkPolicy does that, and the shipped role may not change it."""

    def look(self, name: str) -> ContainerState:
        pod = self.read("get", "pod", _pod_of(name), "--ignore-not-found", "--output=json")
        if pod is None:
            if self._kinds_present(name) != {CLAIM, STATEFUL_SET}:
                return ContainerState(needs_start=True, reason="Its stateful set or its claim is missing.")
            return ContainerState(reason=self._last_warning(name) or "Its pod has not been made yet.")
        if is_ready(pod):
            return ContainerState(is_running=True)
        reason = reason_of(pod) or self._last_warning(_pod_of(name)) or pod["status"].get("phase", "Pending")
        return ContainerState(reason=plain(reason))

    def destroy(self, name: str) -> None:
        self.run("delete", KINDS, name, "--ignore-not-found", "--wait=false")

    def names(self) -> set[str]:
        return {made["metadata"]["name"] for made in self._labelled(POOL_LABEL, self.pool.key)}

    def _kinds_present(self, name: str) -> set[str]:
        return {made["kind"] for made in self._labelled(HOST_LABEL, name)}

    def _labelled(self, label: str, value: str) -> list[Json]:
        return list(self.read("get", KINDS, f"--selector={label}={value}", "--output=json")["items"])

    def _last_warning(self, name: str) -> str:
        """Only an event says why a pod could not be made, as with a quota, or its volume not be mounted."""
        selector = f"--field-selector=involvedObject.name={name},type=Warning"
        events = self.read("get", "events", selector, "--output=json")["items"]
        last = max(events, key=lambda event: event.get("lastTimestamp") or "", default=None)
        return plain(_told(last)) if last else ""

    def _claim(self, name: str) -> Json:
        spec = {
            "accessModes": ["ReadWriteOnce"],
            "resources": {"requests": {"storage": f"{self.pool.volume_gb}Gi"}},
            **({"storageClassName": self.pool.storage_class} if self.pool.storage_class else {}),
        }
        return {"apiVersion": "v1", "kind": CLAIM, "metadata": self._metadata(name), "spec": spec}

    def _stateful_set(self, name: str) -> Json:
        spec = {
            "replicas": 1,
            "serviceName": name,
            "selector": {"matchLabels": self.labels(name)},
            "template": {"metadata": {"labels": self.labels(name)}, "spec": self._pod_spec(name)},
        }
        return {"apiVersion": "apps/v1", "kind": STATEFUL_SET, "metadata": self._metadata(name), "spec": spec}

    def _metadata(self, name: str) -> Json:
        return {"name": name, "labels": self.labels(name)}

    def _pod_spec(self, name: str) -> Json:
        share = {"cpu": f"{round(self.pool.cpus * 1000)}m", "memory": f"{self.pool.memory_mb}Mi"}
        container = {
            "name": CONTAINER,
            "image": self.pool.image,
            "imagePullPolicy": "IfNotPresent",
            "command": ["/bin/sh", "-c", IDLE_SCRIPT],
            "env": [{"name": key, "value": value} for key, value in VARIABLES.items()],
            "resources": {"requests": share, "limits": share},
            "volumeMounts": [{"name": "volume", "mountPath": POOL_VOLUME}],
            "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
            "terminationMessagePolicy": "FallbackToLogsOnError",
        }
        return {
            "automountServiceAccountToken": False,
            "enableServiceLinks": False,
            "securityContext": {
                **dict.fromkeys(["runAsUser", "runAsGroup", "fsGroup"], USER_ID),
                "runAsNonRoot": True,
                "fsGroupChangePolicy": "OnRootMismatch",  # or each start would change every file's mode
                "seccompProfile": {"type": "RuntimeDefault"},
            },
            "containers": [container],
            "volumes": [{"name": "volume", "persistentVolumeClaim": {"claimName": name}}],
        }


def _pod_of(name: str) -> str:
    return f"{name}-0"


def is_ready(pod: Json) -> bool:
    conditions = {found["type"]: found["status"] for found in pod["status"].get("conditions", [])}
    return conditions.get("Ready") == "True" and not pod["metadata"].get("deletionTimestamp")


def reason_of(pod: Json) -> str:
    """Why a pod does not run, if the pod itself says."""
    status = pod["status"]
    if pod["metadata"].get("deletionTimestamp"):
        return "Terminating"
    places = [status]
    places += [found for found in status.get("conditions", []) if found["type"] == "PodScheduled"]
    for container in status.get("containerStatuses", []):
        places += [container.get("lastState", {}).get("terminated", {}), *container.get("state", {}).values()]
    return next((_told(place) for place in places if place.get("message")), "")


def _told(place: Json) -> str:
    return ": ".join(filter(None, [place.get("reason"), place.get("message")]))
