FROM python:3.12-slim AS build

# For local models in ONNX, which entailment needs: --build-arg EXTRAS='[local-models]'
ARG EXTRAS=""
COPY . /src
# This lock file pins the extra's packages too. Its hashes are left out, as pip takes none for a local folder.
RUN grep -o '^[a-z][^\\]*' /src/requirements-dev.lock > /src/versions.txt \
 && python -m venv /opt/nightdesk \
 && /opt/nightdesk/bin/pip install --no-cache-dir --constraint /src/versions.txt "/src${EXTRAS}"

FROM python:3.12-slim

# The owner of the folders that are mounted. ssh refuses to run for a user that has no name, so it is made here.
ARG UID=1000
# curl is for health checks, and the others for git targets.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends curl git openssh-client \
 && rm -r /var/lib/apt/lists/* \
 && useradd --uid "${UID}" --create-home nightdesk \
 && install --directory --owner nightdesk /workspace
COPY --from=build /opt/nightdesk /opt/nightdesk
ENV PATH=/opt/nightdesk/bin:$PATH PYTHONUNBUFFERED=1

# The first run fetches a policy's local models into ~/.cache/huggingface. Mount a volume on /home/nightdesk to keep
# them, as docker-compose.yml does.
USER ${UID}
WORKDIR /workspace
ENTRYPOINT ["nightdesk"]
EXPOSE 8230
# A container's loopback is its own. What can reach the console is then decided by how the port is published.
CMD ["up", "--console-host", "0.0.0.0"]
