# A server on one node, and a client on the other that finds it by its service's name.
apiVersion: v1
kind: Service
metadata: {name: server}
spec:
  selector: {app: server}
  ports: [{port: 80}]
---
apiVersion: v1
kind: Pod
metadata: {name: server, labels: {app: server}}
spec:
  nodeName: control-1
  containers:
    - name: server
      image: busybox:1
      command: [sh, -c, 'echo "hello from $(hostname)" >index.html && exec httpd -f']
---
apiVersion: v1
kind: Pod
metadata: {name: client}
spec:
  nodeSelector: {team: ml}
  restartPolicy: Never
  containers:
    - name: client
      image: busybox:1
      command: [sh, -c, 'until wget -qO- server.default.svc.cluster.local. 2>/dev/null; do sleep 5; done']
