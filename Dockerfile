# One image for the webhook and the reconciler. The chart relies on its paths and its user.
FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-wasip1 wasm32-unknown-unknown
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/src/target \
    make policies binaries

FROM debian:bookworm-slim
COPY --from=build /src/dist/bin/lockstep /src/dist/bin/lockstep-reconciler /usr/local/bin/
COPY --from=build /src/dist/policies /usr/share/lockstep/policies
COPY LICENSE /usr/share/lockstep/
USER 65532:65532
ENTRYPOINT ["lockstep"]
