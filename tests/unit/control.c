/* The control page, with this process as both the session and a collector. */
#include "record/control.h"
#include "base/files.h"
#include "base/temporary.h"
#include "guest/collect.h"
#include "unit.h"

static void publish(struct gt_control *control, const char *folder, const char *kernel)
{
	control->text.length = 0;
	gt_control_add(control, GT_CONFIG_PER_KERNEL, "8");
	gt_control_add(control, GT_CONFIG_KERNEL, kernel);
	assert_int_equal(gt_control_publish(control, folder), 0);
}

TEST(a_change_reaches_shapes_that_were_judged_before)
{
	GT_AUTO_FREE char *folder = gt_folder_temporary();
	struct gt_control control = {0};

	publish(&control, folder, "add");
	setenv(GT_SESSION_VARIABLE, folder, 1);
	assert_true(gt_collect_attach("test"));

	struct gt_collect_device *device =
		gt_collect_device(&(struct gt_device_description){.key = "0"});
	struct gt_collect_shape *add = gt_collect_shape(device, GT_KERNEL, "add", NULL, NULL);
	struct gt_collect_shape *scale = gt_collect_shape(device, GT_KERNEL, "scale", NULL, NULL);

	assert_true(gt_collect_admit(add));
	assert_false(gt_collect_admit(scale));
	publish(&control, folder, "scale");
	assert_false(gt_collect_admit(add));
	assert_true(gt_collect_admit(scale));
	publish(&control, folder, NULL);
	assert_true(gt_collect_admit(add));
	assert_true(gt_collect_admit(scale));
	gt_control_close(&control);
	gt_folder_remove(folder);
}

RUN_TESTS(CASE(a_change_reaches_shapes_that_were_judged_before))
