//go:build e2e

package desktop

/*
#cgo pkg-config: webkit2gtk-4.1
#include <webkit2/webkit2.h>

static WebKitWebView *existing_view(WebKitAutomationSession *session, gpointer view) { return view; }

static void on_automation(WebKitWebContext *context, WebKitAutomationSession *session, gpointer view) {
	WebKitApplicationInfo *info = webkit_application_info_new();
	webkit_automation_session_set_application_info(session, info);
	webkit_application_info_unref(info);
	g_signal_connect(session, "create-web-view", G_CALLBACK(existing_view), view);
}

// WebKitWebDriver can drive only a view that was made for automation, and Wails has no option for that.
// In test builds this definition wins over WebKit's own, which is the call that Wails makes its view with.
GtkWidget *webkit_web_view_new_with_user_content_manager(WebKitUserContentManager *manager) {
	WebKitWebContext *context = webkit_web_context_get_default();
	webkit_web_context_set_automation_allowed(context, TRUE);
	gpointer view = g_object_new(WEBKIT_TYPE_WEB_VIEW,
		"is-controlled-by-automation", TRUE,
		"user-content-manager", manager,
		NULL);
	g_signal_connect(context, "automation-started", G_CALLBACK(on_automation), view);
	return view;
}
*/
import "C"
