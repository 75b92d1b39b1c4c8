ARG BASE=debian:trixie-slim
FROM $BASE

RUN apt-get update \
 && apt-get install -y --no-install-recommends g++ make \
 && apt-get clean && rm -rf /var/lib/apt/lists/*

# A step of its own, since the rust runtime shares the one above.
RUN apt-get update \
 && apt-get install -y --no-install-recommends cmake \
 && apt-get clean && rm -rf /var/lib/apt/lists/*
