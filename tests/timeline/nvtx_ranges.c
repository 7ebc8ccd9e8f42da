/* Every form of NVTX's ranges, with no GPU. It fails if a call gives the wrong depth. */
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
	nvtxDomainHandle_t domain = nvtxDomainCreateA("lib");
	nvtxEventAttributes_t event = {.version = NVTX_VERSION,
				       .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
				       .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
				       .message.registered =
					       nvtxDomainRegisterStringA(domain, "kept")};
	nvtxRangeId_t task = nvtxRangeStartA("task");

	if (nvtxRangePushA("outer") != 0 || nvtxRangePushW(L"größe €𝄞") != 1 ||
	    nvtxDomainRangePushEx(domain, &event) != 0)
		return 1;
	nvtxMarkA("mark");
	if (nvtxDomainRangePop(domain) != 0 || nvtxRangePop() != 1 || nvtxRangePop() != 0 ||
	    nvtxRangePop() >= 0)
		return 1;
	nvtxRangeEnd(task);
	if (fork() == 0) {
		nvtxRangePushA("child");
		nvtxRangePop();
		return 0;
	}
	wait(NULL);
	nvtxRangePushA("left open");
	return 0;
}
