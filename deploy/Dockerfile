# docker build -f deploy/Dockerfile -t surfaced .
# docker build -f deploy/Dockerfile -t surfaced:codex --target codex .

# The chat's bundle and the console, which the program embeds.
FROM node:22-bookworm-slim AS pages
WORKDIR /src
COPY . .
RUN npm ci --include=dev --ignore-scripts --no-audit --workspace client \
    && npm run build:console --workspace client

FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
COPY --from=pages /src/client/console/dist client/console/dist
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --release --locked && cp target/release/surfaced /surfaced

# The native program alone, which needs no Node. Keep the version in step with package.json.
FROM node:22-bookworm-slim AS codex-package
WORKDIR /npm
RUN npm install --ignore-scripts @openai/codex@0.177.4 \
    && mv node_modules/@openai/codex-linux-*/vendor/* /codex

FROM debian:bookworm-slim AS runtime
# Debian removes a version as soon as it is patched, so a pin would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home surfaced
COPY --from=build /surfaced /usr/local/bin/surfaced
# Mount or copy your project here.
WORKDIR /etc/surfaced
USER 10001:10001
EXPOSE 3100
# tini reaps what Codex and MCP servers leave behind.
ENTRYPOINT ["tini", "--", "surfaced"]
CMD ["api", "--listen", "0.0.0.0:3100"]

FROM runtime AS codex
COPY --from=codex-package /codex /opt/codex
ENV PATH="/opt/codex/bin:$PATH"
CMD ["worker", "--listen", "0.0.0.0:3100"]

# Last, so that it is the default.
FROM runtime AS surfaced
