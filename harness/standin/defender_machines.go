package standin

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

const maxTop = 10_000

// MachineID returns the same 40 hex digits for the same name.
func MachineID(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:20])
}

// SetScore changes the risk score of a machine that was Put.
func (d *Defender) SetScore(id, score string) {
	if !d.edit(id, func(m *Subject) { m.RiskScore = score }) {
		panic("standin: there is no machine " + id)
	}
}

type machineBody struct {
	ID                    string   `json:"id"`
	ComputerDNSName       string   `json:"computerDnsName"`
	FirstSeen             string   `json:"firstSeen"`
	LastSeen              string   `json:"lastSeen"`
	OSPlatform            string   `json:"osPlatform"`
	Version               string   `json:"version"`
	OSBuild               int      `json:"osBuild"`
	OSArchitecture        string   `json:"osArchitecture"`
	LastIPAddress         string   `json:"lastIpAddress"`
	LastExternalIPAddress string   `json:"lastExternalIpAddress"`
	HealthStatus          string   `json:"healthStatus"`
	OnboardingStatus      string   `json:"onboardingStatus"`
	RBACGroupID           int      `json:"rbacGroupId"`
	RBACGroupName         string   `json:"rbacGroupName"`
	RiskScore             *string  `json:"riskScore"`
	ExposureLevel         string   `json:"exposureLevel"`
	DeviceValue           string   `json:"deviceValue"`
	AADDeviceID           *string  `json:"aadDeviceId"`
	MachineTags           []string `json:"machineTags"`
}

// describe has each machine last seen most of a day earlier than it was, since
// a full report is about daily and says nothing of the score's age.
func describe(m *Subject) machineBody {
	first, last := m.seen()
	body := machineBody{
		ID: m.ID, ComputerDNSName: m.Name, FirstSeen: defenderTime(first), LastSeen: defenderTime(last.Add(-20 * time.Hour)), OSPlatform: cmp.Or(m.Kind, "Windows11"),
		Version: "23H2", OSBuild: 22631, OSArchitecture: "64-bit", LastIPAddress: "192.0.2.10", LastExternalIPAddress: "198.51.100.1", MachineTags: m.Tags,
		HealthStatus: "Active", OnboardingStatus: "Onboarded", RBACGroupID: 140, RBACGroupName: cmp.Or(m.Group, "Lab"), ExposureLevel: "Low", DeviceValue: "Normal",
	}
	if m.RiskScore != "" {
		body.RiskScore = &m.RiskScore
	}
	if m.Offboarded {
		body.OnboardingStatus = "CanBeOnboarded"
	}
	return body
}

func (d *Defender) listMachines(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	top, topErr := strconv.Atoi(cmp.Or(query.Get("$top"), strconv.Itoa(maxTop)))
	skip, skipErr := strconv.Atoi(cmp.Or(query.Get("$skip"), "0"))
	if topErr != nil || skipErr != nil || top < 1 || top > maxTop || skip < 0 || query.Has("$filter") {
		microsoftError(w, http.StatusBadRequest, "ODataError", "$top must be from 1 to 10000 and $skip 0 or more. The stand-in has no $filter.")
		return
	}
	page, total := d.page(skip, top, nil)
	if len(page) == 0 {
		microsoftError(w, http.StatusNotFound, "ResourceNotFound", "There are no recent machines.")
		return
	}
	body := object{"value": each(page, describe)}
	if skip+top < total && !query.Has("$top") {
		body["@odata.nextLink"] = fmt.Sprintf("http://%s/api/machines?$skip=%d", r.Host, skip+top)
	}
	writeJSON(w, http.StatusOK, body)
}
