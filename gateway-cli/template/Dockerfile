# gatewayc build -o deploy/gateway && docker build deploy
# The base has the C runtime and the certificate authorities. Its glibc must be no older than the builder's.
FROM gcr.io/distroless/cc-debian13:nonroot
COPY gateway /gateway
WORKDIR /home/nonroot
ENV GATEWAY_MONITOR=0.0.0.0:9090 GATEWAY_LOG_FORMAT=json
EXPOSE 8080 9090
ENTRYPOINT ["/gateway"]
