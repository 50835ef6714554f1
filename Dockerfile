# Debian, because the CEL engine has no build for Alpine.
FROM python:3.13-slim

COPY requirements.txt /src/
RUN pip install --no-cache-dir --requirement /src/requirements.txt
COPY . /src
RUN pip install --no-cache-dir --no-deps /src \
    && rm -r /src \
    && useradd --system --uid 10001 fleetlens \
    && install -d -m 700 -o fleetlens /data \
    && install -d -o fleetlens /secrets

USER fleetlens
WORKDIR /data
ENV FLEETLENS_DATA=/data PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["fleetlens", "serve", "--host", "0.0.0.0"]
