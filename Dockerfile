FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv
COPY . /source
# As a constraint, the lock gives the versions without bringing in the tools that only development needs.
RUN python -m venv --without-pip /app \
    && uv pip install --python /app --compile-bytecode --constraint /source/requirements.lock "/source[ocr,voice]"

FROM python:3.13-slim
RUN useradd --uid 1000 --create-home --home-dir /data brain
COPY --from=build /app /app
# With no volume at /data and no DATABASE_URL it refuses to start, since the data would go with the container.
ENV PATH=/app/bin:$PATH SECONDBRAIN_HOME=/data SECONDBRAIN_IN_DOCKER=1
USER 1000
WORKDIR /data
EXPOSE 8765
CMD ["secondbrain", "serve", "--host", "0.0.0.0"]
