# From the repository's root: docker build --file deploy/Dockerfile --tag toolscreen .
FROM python:3.11-slim AS build
# Such as: --build-arg EXTRAS=azure,grpc
ARG EXTRAS=""
WORKDIR /source
COPY . .
RUN python -m venv --without-pip /opt/toolscreen \
    && pip --python /opt/toolscreen/bin/python install --no-cache-dir --constraint constraints.txt ".${EXTRAS:+[$EXTRAS]}"

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --create-home toolscreen
COPY --from=build /opt/toolscreen /opt/toolscreen
ENV PATH=/opt/toolscreen/bin:$PATH \
    KF_RULE_CACHE_DIR=/home/toolscreen/secret-rules \
    TOOLSCREEN_LOG_FORMAT=json \
    TOOLSCREEN_HTTP_HOST=0.0.0.0 \
    TOOLSCREEN_HTTP_PORT=9464
USER 10001:10001
WORKDIR /home/toolscreen
# Compiles the detectors' rules now, so that a container starts quickly on a read-only file system.
RUN python -c "from toolscreen_detectors.secrets import SecretDetector; SecretDetector().prepare()" \
    && toolscreen check /etc/debian_version
EXPOSE 9464
ENTRYPOINT ["toolscreen"]
CMD ["worker"]
