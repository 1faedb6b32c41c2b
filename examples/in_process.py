from toolscreen import Screen

screen = Screen()  # or Screen("policy.yaml")
delivery = screen.check_sync(tool="crm.get_case", content={"notes": "Reach her at m.okafor@example.org."})
print(delivery.outcome, delivery.content)
