FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/contextmode && /opt/contextmode/bin/pip install -c constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/contextmode /opt/contextmode
RUN useradd --system contextmode && install -d -o contextmode -m 700 /data
USER contextmode
ENV PATH=/opt/contextmode/bin:$PATH CHATBOT_DATA_DIR=/data PYTHONUNBUFFERED=1
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["contextmode", "serve", "--host", "0.0.0.0"]
