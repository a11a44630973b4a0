# Build it from the repository's root: docker build --platform linux/amd64 --file docker/Dockerfile --tag collectives .

ARG BASE=eclipse-temurin:25-jre

FROM mambaorg/micromamba:2 AS micromamba

FROM maven:3-eclipse-temurin-25 AS build
COPY --from=micromamba /bin/micromamba /usr/local/bin/
WORKDIR /src
COPY . .
# Any command builds, with UCX from conda-forge. This one also fails if that UCX does not work.
RUN ./collectives doctor

FROM $BASE
COPY --from=build /src/app/target/lib/ /opt/collectives/lib/
COPY --from=build /src/app/target/collectives-app.jar /opt/collectives/
COPY config/application-*.yml config/hazelcast-client.yaml /opt/collectives/config/
COPY docker/entrypoint LICENSE NOTICE /opt/collectives/
# COPY keeps the modes of the checkout.
RUN chmod -R a+rX /opt/collectives
# Spring Boot finds the profiles in config/ below the working folder.
WORKDIR /opt/collectives
USER 10001:10001
EXPOSE 8080
ENTRYPOINT ["/opt/collectives/entrypoint"]
CMD ["node"]
