# One image for the server and for both kinds of worker. See docs/deploying.md.
ARG NODE_VERSION=24

FROM node:${NODE_VERSION}-bookworm AS tools
ARG TARGETARCH
ARG TOFU_VERSION=1.11.5
ARG TERRAFORM_VERSION=1.15.5
ARG CONFTEST_VERSION=0.68.0
COPY scripts/image-tools.sh /
RUN sh /image-tools.sh /tools

FROM node:${NODE_VERSION}-bookworm AS build
WORKDIR /opt/planlock
COPY package.json package-lock.json .npmrc ./
# The package's own script would build the source, which comes later so that this layer lasts.
RUN npm ci --ignore-scripts && npm rebuild better-sqlite3
COPY . .
# Copied files keep the checkout's modes, which may shut other users out.
RUN npm run build && npm prune --omit=dev --ignore-scripts && chmod -R a+rX bin package.json

# Limits on runs use this base's prlimit, du and find. Network rules need only Node and bubblewrap.
FROM node:${NODE_VERSION}-bookworm-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git openssh-client tini \
  && rm -rf /var/lib/apt/lists/* \
  && groupadd --gid 10001 planlock \
  && useradd --uid 10001 --gid 10001 --home-dir /var/lib/planlock --no-create-home planlock \
  && install -d -o 10001 -g 10001 -m 700 /var/lib/planlock \
  && ln -s /opt/planlock/bin/planlock.js /usr/local/bin/planlock
COPY --from=tools /tools/ /usr/local/bin/
COPY --from=build /opt/planlock/node_modules /opt/planlock/node_modules
COPY --from=build /opt/planlock/package.json /opt/planlock/package.json
COPY --from=build /opt/planlock/bin /opt/planlock/bin
COPY --from=build /opt/planlock/dist /opt/planlock/dist
ENV HOME=/var/lib/planlock
ENV NODE_ENV=production
# The weaker of the two names, so that a deployment which sets either keeps its volume.
ENV ATLANTIS_DATA_DIR=/var/lib/planlock
USER 10001:10001
EXPOSE 4141
# tini reaps finished sandboxes. Without -g it signals only Planlock, which lets applies finish.
ENTRYPOINT ["tini", "--", "planlock"]
CMD ["server"]
