apiVersion: apps/v1
kind: Deployment
metadata:
  name: tools
  labels: {app.kubernetes.io/component: service}
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: tools}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tools}
    spec:
      securityContext: {runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001}
      containers:
        - name: main
          image: headroom-service:local
          command: [tools]
          ports:
            - {name: http, containerPort: 8082}
            - {name: admin, containerPort: 9082}
          env:
            - {name: TOOLS_ADDR, value: ":8082"}
            - {name: TOOLS_ADMIN_ADDR, value: ":9082"}
            - {name: TOOLS_ALLOWED_HOSTS, value: "localhost,tools"}
            - name: TOOLS_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: headroom, key: admin-token}
            - name: DATABASE_PASSWORD
              valueFrom:
                secretKeyRef: {name: headroom, key: database-password}
            - name: TOOLS_DATABASE_URL
              value: postgres://headroom:$(DATABASE_PASSWORD)@postgres:5432/headroom?sslmode=disable
            # A proxy that the image or the cluster names cannot reach the other services.
            - {name: HTTP_PROXY, value: ""}
            - {name: http_proxy, value: ""}
            - {name: TOOLS_CRM_URL, value: "http://crm:8087"}
            - {name: TOOLS_FILES_PATH, value: /data/samples}
            - {name: GOMEMLIMIT, value: 48MiB}
          resources:
            requests: {cpu: 25m, memory: 64Mi}
            limits: {cpu: "1", memory: 64Mi}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data
          emptyDir: {sizeLimit: 64Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: tools
spec:
  selector: {app.kubernetes.io/name: tools}
  ports:
    - {name: http, port: 8082, targetPort: http}
    - {name: admin, port: 9082, targetPort: admin}
