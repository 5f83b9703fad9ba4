FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/rulewright && /opt/rulewright/bin/pip install --no-cache-dir /source/engine /source

FROM python:3.12-slim
RUN useradd --uid 10001 --no-create-home --home-dir /data rulewright && install --directory --owner rulewright --mode 700 /data
COPY --from=build /opt/rulewright /opt/rulewright
ENV PATH=/opt/rulewright/bin:$PATH RULEWRIGHT_DATA=/data HF_HOME=/data/huggingface PYTHONUNBUFFERED=1
USER 10001
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["rulewright"]
CMD ["serve", "--host", "0.0.0.0"]
