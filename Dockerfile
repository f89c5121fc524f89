FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/graph-lineage UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
# Dependencies come first, so that a change of ours does not fetch them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --extra kafka --extra postgres --no-install-project
COPY README.md ./
COPY cypher cypher
COPY graph_lineage graph_lineage
RUN uv sync --frozen --no-dev --extra kafka --extra postgres --no-editable

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home lineage && install -d -o lineage -g lineage /data
COPY --from=build /opt/graph-lineage /opt/graph-lineage
ENV PATH=/opt/graph-lineage/bin:$PATH \
    GRAPH_LINEAGE_DATA_DIR=/data \
    GRAPH_LINEAGE_HOST=0.0.0.0 \
    GRAPH_LINEAGE_PORT=5000
USER 10001
VOLUME /data
EXPOSE 5000
# /healthz, not /readyz: a server whose graph is down still accepts events, and must not be restarted for it.
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-m", "graph_lineage.server.healthcheck", "/healthz"]
ENTRYPOINT ["graph-lineage"]
CMD ["serve"]
