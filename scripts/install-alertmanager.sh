#!/usr/bin/env bash
# Gives the integration tests Debian's Alertmanager. Needs root. It unpacks the program and the templates that it
# reads from a fixed path, because installing the package would also start a service on every interface.
set -euo pipefail
if command -v alertmanager >/dev/null || command -v prometheus-alertmanager >/dev/null; then exit; fi

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
apt-get update
apt-get download prometheus-alertmanager
dpkg-deb --fsys-tarfile ./*.deb | tar -x -C / ./usr/bin/prometheus-alertmanager ./usr/share/prometheus/alertmanager
