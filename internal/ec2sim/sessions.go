package ec2sim

import "fmt"

var sessionActions = map[string]handler{
	"ssm:GetServiceSetting": getServiceSetting,
	"ssm:StartSession":      startSession,
	"ssm:TerminateSession":  terminateSession,
}

// getServiceSetting knows only Default Host Management.
func getServiceSetting(r *request) (doc, error) {
	setting := doc{"SettingId": r.text("SettingId"), "SettingValue": "$None", "Status": "Default"}
	if r.conditions.HostManagement {
		setting["SettingValue"] = "service-role/AWSSystemsManagerDefaultEC2InstanceManagementRole"
		setting["Status"] = "Customized"
	}
	return doc{"ServiceSetting": setting}, nil
}

// startSession opens no stream: the address that it gives leads nowhere.
func startSession(r *request) (doc, error) {
	i, ok := byID[*instance](r.estate, r.text("Target"))
	if !ok || i.State != stateRunning || !r.managed(i) {
		return nil, refuse("TargetNotConnected", "%s is not connected.", r.text("Target"))
	}
	id := fmt.Sprintf("%s-%017x", r.conditions.User, r.count("sessions"))
	return doc{"SessionId": id, "TokenValue": "simulated", "StreamUrl": "wss://ssmmessages.invalid/" + id}, nil
}

func (r *request) managed(i *instance) bool {
	ro, hasRole := r.iam.roleOf(i)
	return r.conditions.HostManagement || hasRole && ro.holds("AmazonSSMManagedInstanceCore")
}

func terminateSession(r *request) (doc, error) { return doc{"SessionId": r.text("SessionId")}, nil }
