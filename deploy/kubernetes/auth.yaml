apiVersion: apps/v1
kind: Deployment
metadata:
  name: auth
  labels: {app.kubernetes.io/component: service}
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: auth}
  template:
    metadata:
      labels: {app.kubernetes.io/name: auth}
    spec:
      securityContext: {runAsUser: 10001, runAsGroup: 10001}
      containers:
        - name: main
          image: headroom-service:local
          command: [auth]
          ports:
            - {name: http, containerPort: 8081}
            - {name: admin, containerPort: 9081}
          env:
            - {name: AUTH_ADDR, value: ":8081"}
            - {name: AUTH_ADMIN_ADDR, value: ":9081"}
            - name: AUTH_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: headroom, key: admin-token}
            - name: DATABASE_PASSWORD
              valueFrom:
                secretKeyRef: {name: headroom, key: database-password}
            - name: AUTH_DATABASE_URL
              value: postgres://headroom:$(DATABASE_PASSWORD)@postgres:5432/headroom?sslmode=disable
            - {name: AUTH_CONNECTIONS_LIMIT, value: "400"} # as many as fit in the memory below
            - {name: GOMEMLIMIT, value: 28MiB}
          resources:
            requests: {cpu: 50m, memory: 40Mi}
            limits: {cpu: "1", memory: 40Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: auth
spec:
  selector: {app.kubernetes.io/name: auth}
  ports:
    - {name: http, port: 8081, targetPort: http}
    - {name: admin, port: 9081, targetPort: admin}
