FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY requirements.txt ./
RUN python -m venv /opt/booksum && /opt/booksum/bin/pip install --no-cache-dir -r requirements.txt
COPY pyproject.toml README.md LICENSE ./
COPY app app
COPY schemas schemas
COPY services services
RUN /opt/booksum/bin/pip install --no-cache-dir --no-deps . && /opt/booksum/bin/pip check

FROM python:3.11-slim-bookworm
COPY --from=build /opt/booksum /opt/booksum
ENV PATH=/opt/booksum/bin:$PATH BOOKSUM_HOST=0.0.0.0 BOOKSUM_PORT=8000 MPLCONFIGDIR=/tmp/matplotlib
USER 10001:10001
EXPOSE 8000
# urllib would send this through http_proxy.
HEALTHCHECK --interval=10s --timeout=3s --start-period=15s \
    CMD python -c "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['BOOKSUM_PORT'])); c.request('GET', '/health'); assert c.getresponse().status == 200"
CMD ["booksum", "serve"]
