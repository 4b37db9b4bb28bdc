package fake

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"strconv"
	"time"

	"github.com/zonedeck/zonedeck/internal/remote"
	"github.com/zonedeck/zonedeck/internal/software/install"
	"github.com/zonedeck/zonedeck/internal/software/internal/wire"
)

// otherProcessPause is how soon a follower sees what another process did to a machine in a folder.
const otherProcessPause = 500 * time.Millisecond

// answer is the twin of control.sh.
func (m machine) answer(ctx context.Context, command string, stdin io.Reader, out io.Writer) error {
	d, _, err := m.fleet.read(m.id)
	verb, args, ours := wire.ParseCommand(command)
	switch {
	case err != nil:
		return err
	case time.Now().Before(d.BackAt):
		return &remote.ConnectError{Node: m.id, Detail: "Connection refused"}
	case !ours:
		return nil
	case verb == wire.Start:
		return m.start(ctx, args, stdin, out)
	case d.Run == "":
		return &remote.ExitError{Node: m.id, Code: wire.NothingInstalled}
	case verb == wire.Attach:
		return m.attach(ctx, d, number(args[0]), out)
	case verb == wire.Log:
		fmt.Fprintln(out, wire.Greeting)
		return m.stream(ctx, number(args[0]), len(args) > 1, out)
	}
	body, err := m.reply(d, verb)
	if err == nil {
		_, err = fmt.Fprint(out, wire.Greeting+"\n"+body)
	}
	return err
}

func number(arg string) int64 {
	n, _ := strconv.ParseInt(arg, 10, 64) // package install wrote it
	return n
}

func (m machine) reply(d disk, verb wire.Verb) (string, error) {
	switch {
	case verb == wire.Stop:
		return "", m.fleet.update(m.id, func(d *disk) error {
			d.stop()
			return nil
		})
	case verb == wire.Join:
		return "", m.fleet.update(m.id, func(d *disk) error {
			if d.awaitsJoin() {
				d.happen(time.Now())
			}
			return nil
		})
	case !d.Serves:
		return "", &remote.ExitError{Node: m.id, Code: 1, Detail: "/etc/kubernetes/admin.conf: no such file"}
	case verb == wire.Admit:
		sum := sha256.Sum256([]byte(m.id))
		return fmt.Sprintf("kubeadm join 192.0.2.1:6443 --token %x.%x --discovery-token-ca-cert-hash sha256:%x\n",
			sum[:3], sum[3:11], sum), nil
	case verb == wire.Kubeconfig:
		return m.kubeconfig()
	}
	return "", nil
}

func (m machine) start(ctx context.Context, args []string, bundle io.Reader, out io.Writer) error {
	run, digest, offset := args[0], args[1], number(args[3])
	steps, err := unpack(bundle)
	if err != nil {
		return &remote.ExitError{Node: m.id, Code: 2, Detail: err.Error()}
	}
	var started disk
	err = m.fleet.update(m.id, func(d *disk) error {
		underWay := d.Run == run || d.Digest == digest && len(d.Future) > 0
		if !underWay {
			d.stop()
			d.Run, d.Digest, d.RunOffset = run, digest, int64(len(d.Log))
			d.Future, d.Since = m.foresee(steps, d.Done), time.Now()
		}
		started = *d
		return nil
	})
	if err != nil {
		return err
	}
	return m.attach(ctx, started, min(offset, started.RunOffset), out)
}

func (m machine) attach(ctx context.Context, d disk, offset int64, out io.Writer) error {
	offset = min(offset, int64(len(d.Log)))
	if _, err := fmt.Fprintf(out, "%s%s %d\n", wire.Greeting, d.Run, offset); err != nil {
		return err
	}
	return m.stream(ctx, offset, true, out)
}

func (m machine) stream(ctx context.Context, offset int64, follow bool, out io.Writer) error {
	for run := ""; ; {
		d, changed, err := m.fleet.read(m.id)
		if err != nil {
			return err
		}
		if size := int64(len(d.Log)); offset < size {
			if _, err := io.WriteString(out, d.Log[offset:]); err != nil {
				return err
			}
			offset = size
		}
		if time.Now().Before(d.BackAt) {
			return &remote.ConnectError{Node: m.id, Detail: "Connection closed by remote host"}
		}
		if !follow || len(d.Future) == 0 || run != "" && run != d.Run {
			return nil
		}
		run = d.Run
		var due <-chan time.Time
		if at, ok := d.next(); ok {
			due = time.After(time.Until(at))
		} else if m.fleet.options.Dir != "" {
			due = time.After(otherProcessPause)
		}
		select {
		case <-due:
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// kubeconfig is well formed, the same each time, and opens nothing.
func (m machine) kubeconfig() (string, error) {
	seed := sha256.Sum256([]byte(m.id))
	key := ed25519.NewKeyFromSeed(seed[:])
	subject := &x509.Certificate{SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "simulated"}}
	certificate, err := x509.CreateCertificate(nil, subject, subject, key.Public(), key)
	if err != nil {
		return "", err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return "", err
	}
	public := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	file, err := install.Credentials{
		Authority:   public,
		Certificate: public,
		Key:         pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}),
	}.Render("kubernetes", "https://192.0.2.1:6443")
	return string(file), err
}
