//go:build boot

package lab

import (
	"encoding/base64"
	"encoding/xml"
	"net/netip"
	"net/url"
	"slices"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

const region = "us-west-2"

// account reads the simulator as the rest of AWS reads EC2.
type account struct{ *ec2sim.Sim }

type instance struct {
	ID           string     `xml:"instanceId"`
	State        string     `xml:"instanceState>name"`
	Cores        int        `xml:"cpuOptions>coreCount"`
	Threads      int        `xml:"cpuOptions>threadsPerCore"`
	PrivateIP    netip.Addr `xml:"privateIpAddress"`
	PublicIP     string     `xml:"ipAddress"`
	PublicName   string     `xml:"dnsName"`
	Groups       []string   `xml:"groupSet>item>groupId"`
	KeyName      string     `xml:"keyName"`
	ClientToken  string     `xml:"clientToken"`
	MetadataTags string     `xml:"metadataOptions>instanceMetadataTags"`
	Tags         []struct {
		Key   string `xml:"key"`
		Value string `xml:"value"`
	} `xml:"tagSet>item"`
}

func (a account) call(action string, params url.Values, reply any) {
	check(xml.Unmarshal([]byte(must(a.Do(region, action, params))), reply))
}

func (a account) instances(ids ...string) []instance {
	var reply struct {
		Instances []instance `xml:"reservationSet>item>instancesSet>item"`
	}
	a.call("DescribeInstances", url.Values{}, &reply)
	return slices.DeleteFunc(reply.Instances, func(i instance) bool {
		return len(ids) > 0 && !slices.Contains(ids, i.ID)
	})
}

// launchOf returns the request that made the instance, or nil if that call has not been logged yet.
func (a account) launchOf(i instance) url.Values {
	for _, call := range slices.Backward(a.Calls()) {
		if call.Action == "RunInstances" && call.Params.Get("ClientToken") == i.ClientToken {
			return call.Params
		}
	}
	return nil
}

func (a account) userDataOf(i instance) []byte {
	return must(base64.StdEncoding.DecodeString(a.launchOf(i).Get("UserData")))
}

func (a account) publicKeyOf(i instance) string {
	var reply struct {
		Key string `xml:"keySet>item>publicKey"`
	}
	a.call("DescribeKeyPairs", url.Values{"KeyName.1": {i.KeyName}, "IncludePublicKey": {"true"}}, &reply)
	return reply.Key
}

// admits reports whether one of the instance's security groups opens the port to some range of addresses.
func (a account) admits(i instance, port int) bool {
	var reply struct {
		Rules []struct {
			From   int      `xml:"fromPort"`
			To     int      `xml:"toPort"`
			Ranges []string `xml:"ipRanges>item>cidrIp"`
		} `xml:"securityGroupInfo>item>ipPermissions>item"`
	}
	for _, group := range i.Groups {
		a.call("DescribeSecurityGroups", url.Values{"GroupId.1": {group}}, &reply)
	}
	for _, rule := range reply.Rules {
		if len(rule.Ranges) > 0 && rule.From <= port && port <= rule.To {
			return true
		}
	}
	return false
}

// notePowerOff does what EC2 does when a machine shuts itself down.
func (a account) notePowerOff(i instance) {
	if a.launchOf(i).Get("InstanceInitiatedShutdownBehavior") == "terminate" {
		a.Reclaim(i.ID, "Client.InstanceInitiatedShutdown")
		return
	}
	must(a.Do(region, "StopInstances", url.Values{"InstanceId.1": {i.ID}}))
}
