# docs/installing.md says how to run it. Everything that Siteseek stores or downloads is in the volume /data.
ARG BASE=debian:trixie-slim

FROM $BASE AS build
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates python3-venv
COPY . /source
ARG EXTRAS=mcp
RUN python3 -m venv /opt/siteseek \
 && /opt/siteseek/bin/pip install --no-cache-dir --constraint /source/requirements.txt "/source[$EXTRAS]"

FROM $BASE
# Further Debian packages, such as Tesseract's languages: "tesseract-ocr-deu tesseract-ocr-fra".
ARG PACKAGES=""
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates chromium python3 tesseract-ocr tini tzdata $PACKAGES \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --home-dir /data --no-create-home siteseek \
 && install --directory --owner siteseek --group siteseek --mode 700 /data
COPY --from=build /opt/siteseek /opt/siteseek
ENV PATH=/opt/siteseek/bin:$PATH HOME=/data SITESEEK_CONFIG=/data/siteseek.toml
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
# setpriv drops any capability that the runtime hands on, and tini reaps what a killed crawl leaves.
ENTRYPOINT ["setpriv", "--no-new-privs", "--inh-caps=-all", "--ambient-caps=-all", "tini", "--", "siteseek"]
CMD ["up", "--host", "0.0.0.0", "--port", "8080"]
