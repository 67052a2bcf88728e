# Commander's server, with git, ssh, kubectl and Claude Code. From the top of the repository:
#
#   podman build --file deploy/server.Containerfile --tag localhost/commander-server .
ARG DEBIAN_IMAGE=docker.io/library/debian:12-slim
ARG NODE_IMAGE=docker.io/library/node:22-slim
# Take the one of your cluster's version.
ARG KUBECTL_IMAGE=registry.k8s.io/kubectl:v1.34.3

FROM $KUBECTL_IMAGE AS kubectl

FROM $NODE_IMAGE AS build
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates python3 python3-venv
ARG CLAUDE_CODE_VERSION=2.1.358
RUN npm install --prefix /cli --no-audit --no-fund --ignore-scripts --include=optional \
        @anthropic-ai/claude-code@$CLAUDE_CODE_VERSION \
    && node /cli/node_modules/@anthropic-ai/claude-code/install.cjs \
    && mv "$(readlink -f /cli/node_modules/.bin/claude)" /claude \
    && rm -r /cli ~/.npm
COPY . /source
RUN python3 -m venv /build && /build/bin/pip wheel --no-deps --wheel-dir /wheel /source

FROM $DEBIAN_IMAGE
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates catatonit git openssh-client procps python3 python3-venv \
    && rm -r /var/lib/apt/lists/* && apt-get clean
COPY --from=kubectl /bin/kubectl /usr/local/bin/kubectl
COPY --from=build /claude /usr/local/bin/claude
COPY --from=build /source/requirements.txt /wheel /tmp/install/
RUN python3 -m venv /opt/commander \
    && /opt/commander/bin/pip install --no-cache-dir --constraint /tmp/install/requirements.txt /tmp/install/*.whl \
    && ln --symbolic /opt/commander/bin/commander /usr/local/bin/ \
    && rm -r /tmp/install
COPY deploy/server-start /usr/local/bin/

# /data holds all that must last: Commander's home, and the user's, with projects, SSH keys and logins.
RUN useradd --uid 1000 --home-dir /data/user --shell /bin/bash commander && install -d -o 1000 -g 1000 /data
ENV HOME=/data/user COMMANDER_HOME=/data/commander LANG=C.UTF-8
USER 1000:1000
VOLUME /data
EXPOSE 8642
ENTRYPOINT ["catatonit", "--", "server-start"]
CMD ["serve", "--host", "0.0.0.0"]
