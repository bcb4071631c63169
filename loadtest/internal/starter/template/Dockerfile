# Nothing here needs BuildKit.

FROM golang:1.26.8-alpine3.23 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -ldflags '-s -w' -o {{name}} ./cmd/{{name}}

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/{{name}} /usr/local/bin/
USER 10001:10001
# The admin port stays on loopback until it is given an address and a token.
ENV ORDER_ADDR=:8080
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/{{name}}"]
