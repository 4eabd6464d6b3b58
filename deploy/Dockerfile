# From the root of the repository: docker build -f deploy/Dockerfile -t sluice .
ARG NODE_IMAGE=node:22-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

FROM ${NODE_IMAGE}
COPY --from=build /src/dist /opt/sluice
USER 65532:65532
EXPOSE 3000
ENTRYPOINT ["node", "/opt/sluice/sluice.js"]
