FROM python:3.12-slim

# For git targets. ssh refuses to run for a user that has no name.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends git openssh-client \
 && rm -r /var/lib/apt/lists/* \
 && useradd --uid 1000 --create-home nightdesk

COPY . /src
# The lock file pins the versions. Its hashes are left out, as pip takes none for a local folder.
RUN grep -o '^[a-z][^\\]*' /src/requirements.lock > /tmp/versions.txt \
 && pip install --no-cache-dir --constraint /tmp/versions.txt /src \
 && rm -r /src /tmp/versions.txt

USER 1000:1000
WORKDIR /workspace
ENTRYPOINT ["nightdesk"]
CMD ["up"]
