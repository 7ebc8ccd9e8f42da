#include "backends/opencl/identity.h"

#include <stdbool.h>
#include <stdio.h>

#include "backends/shared/pci.h"

/* Queries from cl_khr_pci_bus_info and from the vendors' device_attribute_query extensions. */
#define QUERY_PCI_KHR 0x410F
#define QUERY_TOPOLOGY_AMD 0x4037
#define QUERY_BUS_NV 0x4008
#define QUERY_SLOT_NV 0x4009
#define QUERY_DOMAIN_NV 0x400A
#define TOPOLOGY_IS_PCIE 1

struct pci_address {
	cl_uint domain, bus, device, function;
};

static bool find_address(struct pci_address *address, cl_api_clGetDeviceInfo get_info,
			 cl_device_id device, cl_uint vendor)
{
	struct {
		cl_uint type;
		cl_uchar unused[17], bus, device, function;
	} topology;
	cl_uint slot;

	if (get_info(device, QUERY_PCI_KHR, sizeof(*address), address, NULL) == CL_SUCCESS)
		return true;
	*address = (struct pci_address){0};
	if (vendor == GT_PCI_AMD &&
	    get_info(device, QUERY_TOPOLOGY_AMD, sizeof(topology), &topology, NULL) == CL_SUCCESS &&
	    topology.type == TOPOLOGY_IS_PCIE) {
		*address =
			(struct pci_address){0, topology.bus, topology.device, topology.function};
		return true;
	}
	if (vendor != GT_PCI_NVIDIA ||
	    get_info(device, QUERY_BUS_NV, sizeof(cl_uint), &address->bus, NULL) != CL_SUCCESS ||
	    get_info(device, QUERY_SLOT_NV, sizeof(slot), &slot, NULL) != CL_SUCCESS)
		return false;
	get_info(device, QUERY_DOMAIN_NV, sizeof(cl_uint), &address->domain, NULL);
	address->device = slot >> 3;
	address->function = slot & 7;
	return true;
}

void gt_opencl_identify(struct gt_opencl_identity *identity, cl_api_clGetDeviceInfo get_info,
			cl_device_id device)
{
	cl_device_type type = 0;
	cl_uint vendor = 0;
	struct pci_address address;

	*identity = (struct gt_opencl_identity){.name = "unnamed device"};
	get_info(device, CL_DEVICE_NAME, sizeof(identity->name) - 1, identity->name, NULL);
	get_info(device, CL_DRIVER_VERSION, sizeof(identity->driver) - 1, identity->driver, NULL);
	get_info(device, CL_DEVICE_TYPE, sizeof(type), &type, NULL);
	get_info(device, CL_DEVICE_VENDOR_ID, sizeof(vendor), &vendor, NULL);
	identity->vendor = type & CL_DEVICE_TYPE_CPU ? "software" : gt_pci_vendor(vendor, "other");
	if (!(type & CL_DEVICE_TYPE_CPU) && find_address(&address, get_info, device, vendor))
		snprintf(identity->key, sizeof(identity->key), "%04x:%02x:%02x.%x", address.domain,
			 address.bus, address.device, address.function);
	else
		snprintf(identity->key, sizeof(identity->key), "opencl:%s", identity->name);
}
