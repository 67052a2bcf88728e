# The image of a pool's hosts. From the top of the repository:
#
#   podman build --file deploy/agent.Containerfile --tag localhost/commander-agent .
#
# It has none of Commander's code, which the server copies in, so it outlives an upgrade.
# Add your projects' tools in an image that starts FROM this one.
ARG DEBIAN_IMAGE=docker.io/library/debian:12-slim
ARG NODE_IMAGE=docker.io/library/node:22-slim

FROM $NODE_IMAGE AS cli
ARG CLAUDE_CODE_VERSION=2.1.358
RUN npm install --prefix /cli --no-audit --no-fund --ignore-scripts --include=optional \
        @anthropic-ai/claude-code@$CLAUDE_CODE_VERSION \
    && node /cli/node_modules/@anthropic-ai/claude-code/install.cjs \
    && mv "$(readlink -f /cli/node_modules/.bin/claude)" /claude \
    && rm -r /cli ~/.npm

FROM $DEBIAN_IMAGE
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git nftables procps python3 python3-venv \
    && rm -r /var/lib/apt/lists/* && apt-get clean
COPY requirements.txt /tmp/
RUN python3 -m venv /opt/node \
    && /opt/node/bin/pip install --no-cache-dir --constraint /tmp/requirements.txt \
        'httpx[http2]' mcp msgspec opentelemetry-proto platformdirs psutil ptyprocess pyghostty pyyaml \
        watchfiles zstandard \
    && rm /tmp/requirements.txt
COPY --from=cli /claude /usr/local/bin/claude

# A pool runs the image as user 1000, with the worktree's volume at /volume.
RUN useradd --uid 1000 --home-dir /volume/home --shell /bin/bash agent && install -d -o agent -g agent /volume
ENV PATH=/volume/home/.local/bin:/opt/node/bin:/usr/local/bin:/usr/bin:/bin LANG=C.UTF-8
USER 1000:1000
